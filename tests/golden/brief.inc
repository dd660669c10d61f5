; The same steps as at 30 frames a second, with one frame kept for each of the first four seconds.
[scene]
fps = 1
subframes = 29
frame_start = 0
frame_end = 4

[test]
tolerance = 0
