# Draws from Godot's RandomNumberGenerator.
extends SceneTree


func _init() -> void:
	var rng := RandomNumberGenerator.new()
	var arguments := OS.get_cmdline_args()
	rng.seed = int(arguments[arguments.size() - 1])
	for _round in range(200):
		print(rng.randi())
		print("%.17f" % rng.randf())
		print(rng.randi_range(1, 6))
		print("%.17f" % rng.randf_range(2.5, 10.0))
	quit()
