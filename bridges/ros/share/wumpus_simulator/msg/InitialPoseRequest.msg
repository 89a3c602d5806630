int32 agentId
