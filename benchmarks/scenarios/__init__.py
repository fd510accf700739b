"""Made-up markets in which the truth is known. Each takes a random generator and gives a Trial.

Unless a name says otherwise: 2,500 rows, 50 features, and unit variances.
"""
