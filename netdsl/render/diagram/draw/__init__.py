"""How one frame is drawn on a finished layout: shapes, colours and pens."""
