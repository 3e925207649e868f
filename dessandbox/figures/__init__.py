"""Plain functions from results to Plotly figures. They work in a notebook as they do in the app."""
