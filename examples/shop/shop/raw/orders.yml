type: source
docs: One row for each order, of one product. Its status changes in place.
