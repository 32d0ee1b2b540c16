"""R's values as Python data, and the words for them. Nothing here needs R."""
