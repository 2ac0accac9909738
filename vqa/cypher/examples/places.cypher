// The places in the library, by the number of scenes.
MATCH (:Video)-[:HAS_SCENE]->(s:Scene) WHERE s.label IS NOT NULL
RETURN s.label AS place, count(*) AS scenes
ORDER BY scenes DESC, place
