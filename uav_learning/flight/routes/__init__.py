"""The formats of route files. `route_file.load_route` chooses among them."""
