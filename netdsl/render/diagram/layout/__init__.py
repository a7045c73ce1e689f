"""Where everything goes. `search` tries plans, `page` carries one out, and the rest serve it."""
