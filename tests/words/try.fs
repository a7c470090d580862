\ TRY and its kin, declared exceptions and assertions.
: safe ( n -- n2 ) try 100 swap / iferror nip then endtry ;
t{ 5 safe 0 safe -> 20 -10 }t

variable cleaned
: guarded ( n -- ) try dup throw 0 restore 1 cleaned +! endtry nip throw ;
t{ 0 guarded 7 ' guarded catch nip cleaned @ -> 7 2 }t

: outside ( n -- n2 ) { n } try n throw 0 endtry-iferror n + 1+ throw then ;
t{ 0 outside 3 ' outside catch nip -> 0 7 }t

\ An exception in the handler comes back to it.
: retried ( -- n ) try 1 throw 0 iferror dup 5 < if 1+ throw 0 then then endtry ;
t{ retried -> 5 }t

: nested ( -- n ) try try 1 throw 0 endtry-iferror 1+ throw 0 then iferror 10 * then endtry ;
t{ nested -> 20 }t

: looped ( -- n ) 0 { sum } 5 0 do i { n } try n +to sum n 1 and throw endtry-iferror 100 * +to sum then loop sum ;
t{ looped -> 210 }t
t{ : floats try 1e 2e -1 throw iferror drop then endtry fdepth ; floats nothrow -> 0 }t

t{ s" first" exception s" second" exception over - swap -256 < -> -1 true }t

t{ : checked assert( dup 0> ) assert2( never compiled ) ; 1 checked 0 ' checked catch nip -> 1 -2 }t
t{ 0 assert-level ! : unchecked assert( false ) assert0( dup ) ; 1 unchecked 0 ' unchecked catch nip -> 1 -2 }t
