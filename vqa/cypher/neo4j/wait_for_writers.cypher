// Takes the locks that any writer of these videos holds until its commit has landed. It is rolled back.
UNWIND $ids AS id
MERGE (v:Video {vqa_key: id}) SET v.format = 0
