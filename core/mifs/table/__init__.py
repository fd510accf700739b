"""source --read--> Table --prepare--> Samples.

`read` turns a file or a DataFrame into a `Table`, `cells` turns text into numbers and dates, and
`prepare` settles the roles of the columns, the order of the rows and the target.
"""
