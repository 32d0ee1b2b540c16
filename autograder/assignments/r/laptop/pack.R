# Writes a zip file, for which base R has no function.

# Write `files`, a named list of raw vectors. The same files always give the same bytes.
write_zip <- function(files, path) {
  bytes <- function(size, ...) as.raw(outer(256^(seq_len(size) - 1), c(...), function(unit, n) n %/% unit %% 256))
  body <- directory <- raw()
  for (name in names(files)) {
    # A gzip file is ten bytes, the deflated content, its checksum and its size.
    zipped <- gzfile(scratch <- tempfile(), "wb")
    writeBin(files[[name]], zipped)
    close(zipped)
    gzip <- read_bytes(scratch)
    unlink(scratch)
    deflated <- gzip[11:(length(gzip) - 8)]
    label <- charToRaw(enc2utf8(name))
    sizes <- bytes(4, length(deflated), length(files[[name]]))
    header <- c(bytes(2, 20, 2048, 8, 0, 33), gzip[length(gzip) - 7:4], sizes, bytes(2, length(label), 0))
    directory <- c(directory, bytes(4, 0x02014b50), bytes(2, 20), header, raw(10), bytes(4, length(body)), label)
    body <- c(body, bytes(4, 0x04034b50), header, label, deflated)
  }
  counts <- c(bytes(2, 0, 0, length(files), length(files)), bytes(4, length(directory), length(body)))
  writeBin(c(body, directory, bytes(4, 0x06054b50), counts, raw(2)), path)
}

read_bytes <- function(path) readBin(path, "raw", file.size(path))
