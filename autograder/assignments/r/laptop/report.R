# Lays out the results. It names the one function to fix first, and says nothing twice.

STATUS_WORDS <- c(
  passed = "passed", failed = "failed", not_attempted = "not started", timeout = "too slow", crashed = "crashed"
)
INDENT <- strrep(" ", 15)

printable <- function(text) gsub("[\001-\010\013-\037\177]", "?", iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "?"))
say <- function(...) if (length(c(...))) cat(paste0(printable(c(...)), "\n"), sep = "")
statuses <- function(results) vapply(results, `[[`, "", "status")

report <- function(results, notes, settings) {
  titles <- vapply(settings$checks, `[[`, "", "title")
  is_later <- statuses(results) == "on_handing_in"
  through <- vapply(results, function(result) paste0("`", result$through, "`", collapse = " and "), "")
  is_own <- !is_later & through == "``"
  first <- Find(function(result) result$status != "passed" && length(result$name), results[is_own])
  if (!is.null(first)) {
    say(sprintf("Start by %s `%s`.", if (first$status == "not_attempted") "writing" else "fixing", first$name), "")
  }
  said <- character()
  for (index in which(is_own)) {
    result <- results[[index]]
    line <- sprintf("  %-13s%s", STATUS_WORDS[[result$status]], titles[index])
    if (result$status == "passed") {
      say(line)
    } else if (result$status == "not_attempted" && !is.null(result$where)) {
      say(sprintf("%s  (%s, line %d)", line, result$where$file, result$where$line))
    } else {
      error <- if (isTRUE(result$is_error) && !is.null(result$where)) paste(result$words, result$where$line)
      result$hint <- setdiff(result$hint, said)
      say(line, paste0(INDENT, if (any(error %in% said)) "The same error as above." else check_lines(result)), "")
      said <- c(said, error, result$hint)
    }
  }
  for (names in unique(through[!is_own & !is_later])) {
    folded <- titles[through == names]
    verb <- if (length(folded) == 1) "fails" else "fail"
    say("", sprintf("%s probably %s only through %s:", count(length(folded), "more check"), verb, names))
    say(paste0(INDENT, folded))
  }
  if (any(is_later)) {
    verb <- if (sum(is_later) == 1) "It runs" else "They run"
    say("", sprintf("%s cannot run here. %s when you hand in:", count(sum(is_later), "public check"), verb))
    say(paste0(INDENT, titles[is_later]))
    say(sprintf("Your code may break a rule, which only grading can tell: %s.", unique(unlist(lapply(results, `[[`, "rules")))))
  }
  for (note in notes) say("", if (is.null(note$where)) note$words else c(quoted(note$where), paste0("    ", note$words)))
  passed <- sum(statuses(results) == "passed")
  if (!length(results)) say("This assignment has no public checks.")
  if (all(is_later)) return()
  say("", sprintf("%d of %s passed%s.", passed, count(sum(!is_later), "public check"), if (any(is_later)) " here" else ""))
  if (passed == sum(!is_later)) say("Grading also runs hidden checks on other inputs, so read each description once more.")
}

check_lines <- function(result) {
  rows <- c(
    "the call" = result$call, "came back" = result$got, expected = result$wanted, printed = result$printed,
    "your file" = if (!is.null(result$where)) quoted(result$where), hint = result$hint
  )
  labelled <- sprintf("%-11s%s", paste0(names(rows), ":"), gsub("\n", paste0("\n", strrep(" ", 11)), rows))
  unlist(strsplit(c(result$words, labelled), "\n"))
}

quoted <- function(where) sprintf("%s, line %d:  %s", where$file, where$line, substr(trimws(where$code), 1, 160))

# Note in each lost check the other faulty functions that its own calls, which are probably why it is lost.
with_through <- function(results, reach) {
  is_lost <- !statuses(results) %in% c("passed", "on_handing_in")
  faulty <- unique(unlist(lapply(results[is_lost], `[[`, "name")))
  for (index in which(is_lost)) {
    name <- results[[index]]$name
    if (is.null(name) || identical(results[[index]]$certainly_in, name)) next
    called <- setdiff(intersect(reach[[name]], faulty), name)
    results[[index]]$through <- Filter(function(other) !name %in% reach[[other]], sort(called))
  }
  results
}

# Give a failed check the hint of the known mistake that answers as the work does, in every check of that function.
with_hints <- function(results, mistakes) {
  failed <- which(statuses(results) == "failed")
  agreed <- lapply(mistakes, function(mistake) {
    own <- Filter(function(index) !is.null(mistake$answers[[index]]), seq_along(results))
    own <- own[statuses(results)[own] != "on_handing_in"]
    same <- Filter(function(index) same_answers(results[[index]]$answers, mistake$answers[[index]]), intersect(own, failed))
    direct <- Filter(function(index) mistake$target %in% results[[index]]$asked, own)
    evidence <- if (length(direct)) direct else own
    is_alike <- length(evidence) && all(evidence %in% same)
    if (is_alike && (length(evidence) > 1 || is_telling(results[[evidence]]))) same
  })
  for (index in failed) {
    sizes <- vapply(agreed, function(checks) length(checks) * (index %in% checks), 0)
    best <- unique(vapply(mistakes[sizes > 0 & sizes == max(sizes, 0)], `[[`, "", "hint"))
    if (length(best) == 1) results[[index]]$hint <- best
  }
  results
}

same_answers <- function(ours, theirs) {
  agree <- function(own, known) {
    if ("error" %in% c(own$kind, known$kind)) return(identical(own, known))
    if (!is.na(letter_in(own))) return(identical(letter_in(own), letter_in(known)))
    is.null(difference(own, known, tolerance_of(2e-5, 1e-9)))
  }
  length(ours) == length(theirs) && all(unlist(Map(agree, ours, theirs)))
}

# Return whether one check is enough to name a mistake. Many slips give an error, NULL, NaN or a round number alike.
is_telling <- function(result) {
  last <- result$answers[[length(result$answers)]]
  cells <- as_numbers(last)$cells
  is_vague <- last$kind %in% c("error", "none") || length(cells) && all(is.na(cells)) || length(cells) == 1 && cells %in% -1:1
  result$is_variable || length(result$answers) > 1 || !is_vague
}
