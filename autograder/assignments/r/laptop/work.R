# Finds the student's work in the bundle's folder.

# Return the file that the student has edited. Of several, it is the one that was saved last.
edited_file <- function(settings) {
  names <- paste0(settings$stem, c(".R", ".Rmd", ".qmd"))
  names <- names[file.exists(names)]
  if (!length(names)) refuse("Your work must be in ", settings$entry, " in ", getwd(), ". Did you rename or move it?")
  squeezed <- function(text) gsub("[[:space:]]", "", paste(text, collapse = ""))
  edited <- Filter(function(name) squeezed(read_text(name)) != squeezed(settings$stub), names)
  if (length(edited) > 1) edited <- edited[order(file.mtime(edited), decreasing = TRUE)]
  if (length(edited) > 1) say(sprintf("%s was saved last, so it is checked and packed, and %s is not.", edited[1], edited[-1]), "")
  c(edited, names)[1]
}

read_text <- function(path) {
  content <- readBin(path, "raw", file.size(path))
  if (identical(content[1:2], as.raw(c(255, 254)))) {  # As Notepad and PowerShell save "Unicode".
    return(strsplit(iconv(list(content[-(1:2)]), "UTF-16LE", "UTF-8", sub = "?"), "\r?\n")[[1]])
  }
  lines <- readLines(path, encoding = "UTF-8", warn = FALSE, skipNul = TRUE)
  if (!all(validUTF8(lines))) lines <- iconv(lines, "CP1252", "UTF-8", sub = "?")
  sub("^\ufeff", "", lines)
}

# Return a file's R code. In R Markdown and Quarto, each line outside the chunks becomes an empty one.
code_in <- function(path) {
  lines <- read_text(path)
  if (endsWith(path, ".R")) return(lines)
  # As in languages/r/markdown.py, a fence has an indent, its backticks and its options.
  fences <- regmatches(lines, regexec("^([ \t>]*+)(`{3,}+)[ \t]*+([^`]*+)$", lines, perl = TRUE))
  code <- character(length(lines))
  opening <- NULL
  for (at in c(which(lengths(fences) > 0), length(lines) + 1)) {
    fence <- if (at <= length(lines)) fences[[at]]
    if (!is.null(opening)) {
      is_next <- isTRUE(grepl("^[{][ \t]*\\w", fence[4]))
      if (!is.null(fence) && (nchar(fence[3]) < nchar(opening[3]) || !is_next && nzchar(trimws(fence[4])))) next
      inside <- start + seq_len(at - start - 1)
      body <- substring(lines[inside], 1 + nchar(opening[2]) * startsWith(lines[inside], opening[2]))
      if (runs_as_r(opening[4], body)) code[inside] <- sub("^[ \t>]*$", "", body)
      if (!is_next) fence <- NULL
    }
    opening <- fence
    start <- at
  }
  code
}

runs_as_r <- function(options, body) {
  first <- function(pattern) regmatches(options, regexec(pattern, options, perl = TRUE))[[1]][-1]
  engine <- c(first("\\bengine\\s*=\\s*[\"'](\\w+)"), first("^[{][ \t]*(\\w+)"), "")[1]
  is_idle <- grepl("^#[|].*\\beval\\s*[:=]\\s*(false|no|f)\\b", body, ignore.case = TRUE, perl = TRUE)
  tolower(engine) == "r" && !grepl("\\beval\\s*=\\s*F(ALSE)?\\b", options, perl = TRUE) && !any(is_idle)
}

# Return the student's other files that the work names, and those that these name in turn.
own_files <- function(edited, settings) {
  others <- setdiff(list.files(recursive = TRUE), c(settings$bundled, paste0(settings$stem, c(".Rmd", ".qmd")), paste0(settings$id, "-handin.zip")))
  found <- character()
  code <- code_in(edited)
  is_named <- function(name) any(grepl(paste0("[\"'/]\\Q", name, "\\E[\"']"), code, perl = TRUE))
  while (length(new <- Filter(is_named, setdiff(others, found)))) {
    found <- c(found, new)
    code <- unlist(lapply(grep("[.][Rr]$", new, value = TRUE), read_text))
  }
  found
}

# Return the files that the assignment collects. Say which are missing.
collected_files <- function(settings) {
  names <- list.files(recursive = TRUE)
  unlist(lapply(names(settings$collect), function(wanted) {
    found <- grep(settings$collect[[wanted]], names, value = TRUE, perl = TRUE)
    if (!length(found)) say("", sprintf("There is no %s in this folder yet. It is to be handed in with your code.", wanted))
    found
  }))
}

# Fill a folder with what grading will have: the work, the course's copy of each given file, and the data.
copy_work <- function(edited, settings, folder) {
  own <- c(own_files(edited, settings), list.files("data", recursive = TRUE, full.names = TRUE))
  for (parent in file.path(folder, dirname(c(own, names(settings$given), ".")))) dir.create(parent, FALSE, TRUE)
  file.copy(own, file.path(folder, own))
  for (name in names(settings$given)) writeBin(settings$given[[name]], file.path(folder, name))
  writeLines(enc2utf8(code_in(edited)), file.path(folder, settings$entry), useBytes = TRUE)
}
