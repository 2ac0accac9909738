// Every sentence in the library that has a word. Takes --param word=TEXT.
MATCH (v:Video)-[:HAS_SPEECH]->(s:Speech)
WHERE toLower(s.text) CONTAINS toLower($word)
RETURN v.title AS video, s.t_start AS t_start, s.t_end AS t_end, s.text AS said
ORDER BY video, t_start
