\ A word with data gets another action while optimised code that has taken it in is running.
: doubled does> @ 2* ;
: tripled does> @ 3 * ;
defer current
defer change
: run ( -- n ) 0 20000 0 do current + i 19000 = if change then loop ;

create one 1 , doubled  ' one is current
:noname ['] one make-latest tripled ; is change
t{ run run -> 40999 60000 }t

:noname doubled ; is change
10 constant ten  ' ten is current  marker later  : other ;  later
t{ run -> 209990 }t

5 constant five
: by-xt ( -- n ) 0 20000 0 do ['] five execute + i 19000 = if ['] five make-latest doubled then loop ;
t{ by-xt -> 104995 }t

\ The action of another word.
variable six  6 six !
create relay  ' six set-does>
' relay is current
: run-relay ( -- n ) 0 20000 0 do current nip six <> - i 19000 = if ['] six make-latest doubled then loop ;
t{ run-relay -> 999 }t

\ A structure's size is known when it ends.
begin-structure open  ' open is current  drop value unfinished
:noname unfinished 24 end-structure ; is change
t{ run -> 23976 }t
