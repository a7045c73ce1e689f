"""The bundled models, one to a lesson."""
