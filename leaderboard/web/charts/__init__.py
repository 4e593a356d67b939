"""Builds the charts with plotly. static/js/chart.js draws them and adds the theme's colours.

plotly is slow to load, and every command loads the views. So a view imports these modules inside its
function, and never at the top of its file.
"""
