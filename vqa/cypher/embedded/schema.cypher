// Bulk loading fills the columns by position, in the order of the fields in graph/rows.py.
CREATE NODE TABLE Video(
  vqa_key STRING, id STRING PRIMARY KEY, name STRING, source STRING, path STRING, duration DOUBLE,
  recorded_at STRING, settings STRING, encoder STRING, revision INT64);
CREATE NODE TABLE Entity(
  vqa_key STRING PRIMARY KEY, position INT64, id STRING, label STRING, t_start DOUBLE, t_end DOUBLE,
  score DOUBLE, kind STRING, colour STRING, embedding BLOB);
CREATE NODE TABLE Scene(vqa_key STRING PRIMARY KEY, t DOUBLE, label STRING, score DOUBLE, embedding BLOB);
CREATE NODE TABLE Object(
  vqa_key STRING PRIMARY KEY, position INT64, t DOUBLE, label STRING, box DOUBLE[], score DOUBLE,
  entity_id STRING, embedding BLOB);
CREATE NODE TABLE Relation(
  vqa_key STRING PRIMARY KEY, position INT64, t DOUBLE, predicate STRING, score DOUBLE,
  subject_id STRING, target_id STRING);
CREATE NODE TABLE Action(
  vqa_key STRING PRIMARY KEY, position INT64, label STRING, verb STRING, t_start DOUBLE, t_end DOUBLE,
  score DOUBLE, agent_id STRING, target_id STRING);
CREATE REL TABLE HAS_SCENE(FROM Video TO Scene);
CREATE REL TABLE HAS_ACTION(FROM Video TO Action);
CREATE REL TABLE HAS_ENTITY(FROM Video TO Entity);
CREATE REL TABLE NEXT(FROM Scene TO Scene);
CREATE REL TABLE SPANS(FROM Action TO Scene);
CREATE REL TABLE AGENT(FROM Action TO Entity);
CREATE REL TABLE TARGET(FROM Action TO Entity, FROM Relation TO Object);
CREATE REL TABLE HAS_RELATION(FROM Scene TO Relation);
CREATE REL TABLE SUBJECT(FROM Relation TO Object);
CREATE REL TABLE HAS_OBJECT(FROM Scene TO Object);
CREATE REL TABLE INSTANCE_OF(FROM Object TO Entity);
