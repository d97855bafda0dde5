sge_program(sge_shadowd bin *.c sge_daemon sge_spool)
