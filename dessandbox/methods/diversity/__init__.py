"""Yaşar Sağlam and Street's search for members that agree nearby and differ far away."""
