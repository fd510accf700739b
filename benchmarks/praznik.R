# Time praznik's CMI on ready-made codes. Arguments: file of bytes, rows, features, steps.
# The file holds each feature's codes, then the target's. Prints seconds, then the picks.
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(arguments[2])
features <- as.integer(arguments[3])
steps <- as.integer(arguments[4])

input <- file(arguments[1], "rb")
column <- function(...) factor(readBin(input, "integer", rows, size = 1, signed = FALSE))
X <- as.data.frame(lapply(seq_len(features), column), col.names = seq_len(features))
y <- column()
close(input)

run <- function() praznik::CMI(X, y, k = steps, threads = 1)
picks <- run()$selection
seconds <- replicate(5, {
  start <- Sys.time()
  run()
  as.numeric(Sys.time() - start, units = "secs")
})
cat(min(seconds), picks - 1, "\n")
