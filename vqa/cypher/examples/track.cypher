// The boxes of a thing through one video. Takes --param video=NAME --param thing=LABEL.
MATCH (:Video {title: $video})-[:HAS_ENTITY]->(e:Entity {label: $thing})<-[:INSTANCE_OF]-(o:Object)
RETURN e.id AS entity, o.t AS t, o.box AS box
ORDER BY entity, t
