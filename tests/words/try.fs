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

\ The same, in words that grow hot.
: sum-safe ( -- n ) 0 20000 0 do i 3 and safe + loop ;
t{ sum-safe -> 865000 }t
: sum-looped ( -- n ) 0 5000 0 do looped retried nested + + + loop ;
t{ sum-looped -> 1175000 }t

: odd ( n -- n ) dup 1 and throw ;
: crowded ( n -- n2 )
    dup 1+ dup 1+ dup 1+ dup 1+ dup 1+ dup 1+ dup 1+ dup 1+ dup 1+ {: a b c d e f g h k l :}
    a 3 * >r b ['] odd catch nip r> + a + b + c + d + e + f + g + h + k + l + ;
: sum-crowded ( -- n ) 0 20000 0 do i crowded + loop ;
t{ sum-crowded -> 2600780000 }t

\ The loop moves to optimised code inside two regions, and leaves them by a fault and a THROW.
: long-running ( -- n1 n2 n3 ) 0 {: rounds :} 77 >r
    try try begin 1 +to rounds 1 30000 rounds - / drop again 0 endtry-iferror 1- throw then
    endtry-iferror rounds r> exit then rdrop 0 0 0 ;
t{ long-running -> -11 30000 77 }t

\ Items beneath those that a word reads are still there after it has faulted.
: third-by ( n -- ) >r 1 1+ pick r> / drop ;
: survivors ( -- n ) 0 20000 0 do 5 6 7 0 ['] third-by catch 2drop + + + loop ;
t{ survivors -> 360000 }t
