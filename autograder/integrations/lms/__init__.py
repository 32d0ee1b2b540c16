"""Canvas, Moodle, Brightspace and Blackboard."""
