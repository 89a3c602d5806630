int32 agentId
int32 x
int32 y
int32 fieldSize
bool hasArrow
int32 heading
