type: source
docs: The catalogue. `details` is JSON, with a category and a weight.
