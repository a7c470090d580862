\ SUBSTITUTE and its table, which is a hash table of chained entries.

\ Internal: the chains.
32768 buffer: (substitutions)

\ Internal: the string variable of an entry's name, after its link.
8 offset: substitution.name

\ Internal: the string variable of what replaces that.
16 offset: substitution.text

\ Internal: the link to the entry for a name, which holds zero if there is none.
: (substitution) ( addr1 u -- addr2 )
    { name u } (substitutions) 0 name u bounds ?do 31 * i c@ toupper + loop 4095 and th
    begin dup @ while dup @ substitution.name $@ name u capscompare while @ repeat then ;

\ Make SUBSTITUTE put the first string for the name in the second.
: replaces ( addr1 u1 addr2 u2 -- )
    { name u } name u (substitution) { link }
    link @ 0= if 24 allocate throw dup 24 erase name u third substitution.name $! link ! then
    link @ substitution.text $! ;

\ Internal: the text being put together, since the source and the result may overlap.
user (draft)

\ Internal: append what a name between two percent signs stands for; true if it was replaced.
: (substitute-name) ( addr u -- flag )
    dup 0= if 2drop '%' (draft) c$+! false exit then
    2dup (substitution) @ ?dup if nip nip substitution.text $@ (draft) $+! true exit then
    -1 /string 1+ (draft) $+! false ;

\ Copy a string with each %name% replaced. n counts them, or is -78 if there is no room.
: substitute ( addr1 u1 addr2 u2 -- addr2 u3 n )
    { buffer room | replaced } over buffer = if 2drop buffer 0 -78 exit then
    0 (draft) $!len begin
        2dup '%' (index-of) third over (draft) $+! /string
        2dup 1 safe/string '%' (index-of) 2dup 1+ u>
    while
        third 1+ over (substitute-name) negate +to replaced  2 + /string
    repeat drop (draft) $+!
    (draft) $@len room u> if buffer 0 -78 exit then
    (draft) $@ buffer swap move  buffer (draft) $@len replaced ;

\ Copy a string with each percent sign doubled.
: unescape ( addr1 u1 addr2 -- addr2 u2 )
    { buffer } 0 (draft) $!len
    bounds ?do i c@ dup '%' = if dup (draft) c$+! then (draft) c$+! loop
    (draft) $@ buffer swap move  buffer (draft) $@len ;
