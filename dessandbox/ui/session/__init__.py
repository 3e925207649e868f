"""What one visitor has set and uploaded, and the scene that this names."""
