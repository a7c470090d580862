\ Building strings on the heap with $! $+! and C$+!.

variable text

: build ( -- u ) s" start" text $! 50 0 do s" , more" text $+! '.' text c$+! loop text $@len ;

: main ( -- n ) 0 200000 0 do build + loop ;

main 71000000 <> throw
