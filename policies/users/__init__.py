"""Users' own policies: functions, agents and the files that hold them."""
