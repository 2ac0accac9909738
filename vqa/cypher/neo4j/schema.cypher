// The constraint is on our own property, so it asks nothing of other :Video nodes in the database.
CREATE CONSTRAINT vqa_video_key IF NOT EXISTS FOR (v:Video) REQUIRE v.vqa_key IS UNIQUE;
CREATE INDEX vqa_video_id IF NOT EXISTS FOR (v:Video) ON (v.id);
CREATE INDEX vqa_video_name IF NOT EXISTS FOR (v:Video) ON (v.name);
