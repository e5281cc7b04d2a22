"""The bundled review model: its data, its teachers and its recipe."""
