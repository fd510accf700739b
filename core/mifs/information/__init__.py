"""Values into groups, groups into bits, and bits into mutual information."""
