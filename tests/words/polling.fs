\ A hot loop that waits for another thread sees what that stores. The thread runs time(), on a cell.
extern: int pthread_create(void *thread, void *attributes, void *start, void *argument);
extern: int pthread_join(size_t thread, void *result);
extern: void *dlsym(void *library, const char *name);
0 s\" time\0" drop dlsym constant store-time
variable thread  variable ready  variable done  0 value signalled

: flag: create 0 , does> @ ;  flag: own-flag
create choices  true , false ,

: start ( addr -- ) dup off  >r thread 0 store-time r> pthread_create throw ;
: wait ( addr xt -- ) 20 0 do over start dup execute thread @ 0 pthread_join throw loop 2drop ;

t{ ready :noname begin ready @ until ; wait -> }t
t{ addr signalled :noname begin signalled 0= while repeat ; wait -> }t
t{ ready :noname ready @ if exit then begin ready @ until ; wait -> }t
t{ ready :noname -1 0 do ready @ if leave then loop ; wait -> }t
t{ ready :noname begin ready @ if done on else done off then done @ until ; wait -> }t
t{ ready :noname 0 begin ready @ 0<> - dup 3 = until drop ; wait -> }t
t{ ready :noname 0 {: seen :} begin seen 0= while ready @ if 1 to seen then repeat ; wait -> }t
t{ ready :noname begin 0 3 0 do ready @ or loop until ; wait -> }t
t{ ' own-flag >body :noname begin own-flag until ; wait -> }t
t{ ready :noname begin ready @ 0<> cells choices + cell+ @ until ; wait -> }t
t{ ready :noname [: begin ready @ 0<> throw again ;] catch drop ; wait -> }t
