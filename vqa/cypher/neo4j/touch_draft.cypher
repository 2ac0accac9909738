// The first SET takes the lock, so that nobody condemns the draft meanwhile.
MATCH (d:VqaDraft {vqa_key: $draft}) SET d.touched = timestamp()
WITH d WHERE d.is_condemned IS NULL RETURN d.vqa_key
