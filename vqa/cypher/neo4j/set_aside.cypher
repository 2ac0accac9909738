// Cuts nodes loose from ours, so that deleting a video's parts passes them by.
UNWIND $elements AS element
MATCH (n)-[edge]-(other) WHERE elementId(n) = element AND type(edge) IN $edges AND other.vqa_key IS NOT NULL
WITH DISTINCT edge, startNode(edge) AS a, endNode(edge) AS b
WHERE NOT (a:Scene AND b:Object AND NOT elementId(b) IN $elements) AND NOT (a:Scene AND b:Relation AND NOT elementId(b) IN $elements)
DELETE edge;
// A scene's other children would be left behind.
UNWIND $elements AS element
MATCH (n:Scene)-[:HAS_OBJECT|HAS_RELATION]->(child) WHERE elementId(n) = element AND child.vqa_key IS NOT NULL
DETACH DELETE child
