// Where and when a thing is seen. Takes --param thing=LABEL.
MATCH (v:Video)-[:HAS_ENTITY]->(e:Entity {label: $thing})
RETURN v.title AS video, e.t_start AS t_start, e.t_end AS t_end
ORDER BY video, t_start, t_end
