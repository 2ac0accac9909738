// Runs first, so that two writers of one video queue on its node. The node outlives a replacement,
// and so do any properties and links that others gave it.
UNWIND $videos AS row
MERGE (v:Video {vqa_key: row.vqa_key})
SET v += row, v.format = $format
