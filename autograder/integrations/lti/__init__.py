"""The tool's side of LTI 1.3. It needs the `web` extra. A platform is LTI's word for an LMS."""
