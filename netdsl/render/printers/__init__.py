"""The printers, each of which writes a Scene in one format. `render.pictures` chooses among them."""
