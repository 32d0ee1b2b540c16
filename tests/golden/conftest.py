collect_ignore_glob = ["*/solutions", "*/releases", "*/uploads"]
