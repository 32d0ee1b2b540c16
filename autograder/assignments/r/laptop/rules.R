# Only grading can hold work to the assignment's rules. Where the work may break one, a pass here would promise too much.

# Return the rules that a check may break, if it asks for these names.
rules_in_doubt <- function(rules, asked, work) {
  has_subject <- function(subject, roots) {
    reached <- unique(unlist(work$reach[roots]))
    bodies <- lapply(mget(as.character(reached), globalenv()), function(f) all.names(as.call(c(formals(f), body(f), NA))))
    used <- unlist(bodies)
    if (subject == "recursion") return(any(vapply(reached, function(name) name %in% unlist(work$reach[bodies[[name]]]), NA)))
    words <- switch(subject, "for" = "for", "while" = c("while", "repeat"), lambda = "function")
    if (!is.null(words)) return(any(words %in% used))
    name <- sub("^import |.*::", "", subject)
    exports <- if (paste0("package:", name) %in% search()) getNamespaceExports(name)
    any(c(name, exports) %in% setdiff(c(used, work$top_level), names(work$reach))) || name %in% work$packages
  }
  Filter(x = rules, function(rule) {
    roots <- if (nzchar(rule$within)) intersect(rule$within, unlist(work$reach[asked])) else asked
    if (!rule$is_required) return((length(roots) || !nzchar(rule$within)) && has_subject(rule$subject, roots))
    !all(vapply(intersect(roots, names(work$reach)), function(root) has_subject(rule$subject, root), NA))
  })
}
