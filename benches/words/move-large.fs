\ MOVE and FILL of eight megabytes.

8000000 constant size
size allocate throw constant source-block
size allocate throw constant target-block

: main ( -- n )
    0 1000 0 do source-block size i fill source-block target-block size move target-block i + c@ + loop ;

main 124716 <> throw
