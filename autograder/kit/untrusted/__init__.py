"""What runs beside a student's code. Nothing that it says is believed."""
