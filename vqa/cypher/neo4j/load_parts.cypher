// One video. Node rows follow the fields in graph/rows.py; an edge is a pair of row numbers.
MATCH (v:Video {vqa_key: $key})
CALL (v) {
  UNWIND $Entity AS r
  CREATE (v)-[:HAS_ENTITY]->(n:Entity {
    vqa_key: r[0], position: r[1], id: r[2], label: r[3], t_start: r[4], t_end: r[5], score: r[6],
    kind: r[7], colour: r[8], embedding: r[9]})
  RETURN collect(n) AS entities
}
CALL (v) {
  UNWIND $Scene AS r
  CREATE (v)-[:HAS_SCENE]->(n:Scene {vqa_key: r[0], t: r[1], label: r[2], score: r[3], embedding: r[4]})
  RETURN collect(n) AS scenes
}
CALL (v) {
  UNWIND $Action AS r
  CREATE (v)-[:HAS_ACTION]->(n:Action {
    vqa_key: r[0], position: r[1], label: r[2], verb: r[3], t_start: r[4], t_end: r[5], score: r[6],
    agent_id: r[7], target_id: r[8]})
  RETURN collect(n) AS actions
}
CALL () {
  UNWIND $Object AS r
  CREATE (n:Object {
    vqa_key: r[0], position: r[1], t: r[2], label: r[3], box: r[4], score: r[5], entity_id: r[6], embedding: r[7]})
  RETURN collect(n) AS objects
}
CALL () {
  UNWIND $Relation AS r
  CREATE (n:Relation {
    vqa_key: r[0], position: r[1], t: r[2], predicate: r[3], score: r[4], subject_id: r[5], target_id: r[6]})
  RETURN collect(n) AS relations
}
CALL (scenes) { UNWIND $next AS e WITH scenes[e[0]] AS a, scenes[e[1]] AS b CREATE (a)-[:NEXT]->(b) }
CALL (actions, scenes) { UNWIND $spans AS e WITH actions[e[0]] AS a, scenes[e[1]] AS b CREATE (a)-[:SPANS]->(b) }
CALL (actions, entities) {
  UNWIND $agent AS e WITH actions[e[0]] AS a, entities[e[1]] AS b CREATE (a)-[:AGENT]->(b)
}
CALL (actions, entities) {
  UNWIND $action_target AS e WITH actions[e[0]] AS a, entities[e[1]] AS b CREATE (a)-[:TARGET]->(b)
}
CALL (scenes, relations) {
  UNWIND $has_relation AS e WITH scenes[e[0]] AS a, relations[e[1]] AS b CREATE (a)-[:HAS_RELATION]->(b)
}
CALL (relations, objects) {
  UNWIND $subject AS e WITH relations[e[0]] AS a, objects[e[1]] AS b CREATE (a)-[:SUBJECT]->(b)
}
CALL (relations, objects) {
  UNWIND $relation_target AS e WITH relations[e[0]] AS a, objects[e[1]] AS b CREATE (a)-[:TARGET]->(b)
}
CALL (scenes, objects) {
  UNWIND $has_object AS e WITH scenes[e[0]] AS a, objects[e[1]] AS b CREATE (a)-[:HAS_OBJECT]->(b)
}
CALL (objects, entities) {
  UNWIND $instance_of AS e WITH objects[e[0]] AS a, entities[e[1]] AS b CREATE (a)-[:INSTANCE_OF]->(b)
}
