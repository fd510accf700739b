"""What every part uses: parameters, documents, errors, limits, threads and compiling."""
