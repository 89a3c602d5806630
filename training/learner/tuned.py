FROM_SCRATCH={"NanoBot-v0":{"lens":"cave","steps":100000}}; TAUGHT={}; STOCK={}; BY_LENS={"pixels":{"filters":(8,16),"seats":64}}
