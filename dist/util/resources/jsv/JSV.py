"""The script's side of the JSV protocol, for Python 3 and 2.7; see jsv_script_interface(3).

A script defines jsv_on_start and jsv_on_verify, and calls jsv_main. Types are comments, for the sake of 2.7.
"""
import os
import sys
from collections import OrderedDict

if sys.version_info[0] >= 3:
    from typing import Any, Optional  # noqa: F401

jsv_logging_enabled = False

_LISTS = frozenset('ac e hold_jid hold_jid_ad hold_jid_ad_ok hold_jid_fail hold_jid_ok '
                   'i l_hard l_soft M m masterq o q_hard q_soft S u'.split())
_params = OrderedDict()  # type: dict[str, str]
_variables = OrderedDict()  # type: dict[str, str]
_decided = False

# A job's text may be any bytes.
_encode = getattr(os, 'fsencode', str)
_decode = getattr(os, 'fsdecode', str)


def _of_script(name):  # type: (str) -> Any
    return getattr(sys.modules['__main__'], name, None)


def jsv_script_log(message):  # type: (str) -> None
    if jsv_logging_enabled or _of_script('jsv_logging_enabled'):
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
        with os.fdopen(os.open('/tmp/jsv_%d.log' % os.getpid(), flags, 0o600), 'ab') as log:
            log.write(_encode(message + '\n'))


def _send(*words):  # type: (*object) -> None
    """What follows the verdict would be taken for the answer about the next job."""
    if _decided:
        return
    line = ' '.join(str(word) for word in words if word not in (None, '')).replace('\n', '\\n')
    sys.stdout.flush()
    getattr(sys.stdout, 'buffer', sys.stdout).write(_encode(line + '\n'))
    sys.stdout.flush()
    jsv_script_log('<<< ' + line)


def _log(level, message):  # type: (str, object) -> None
    for line in str(message).rstrip('\n').split('\n'):
        _send('LOG', level, line)


def _decide(verdict, message):  # type: (str, object) -> None
    global _decided
    _send(verdict, str(message).rstrip('\n').replace('\n', ' '))
    _decided = True


def jsv_send_env():  # type: () -> None
    _send('SEND ENV')


def jsv_log_info(message):  # type: (object) -> None
    _log('INFO', message)


def jsv_log_warning(message):  # type: (object) -> None
    _log('WARNING', message)


def jsv_log_error(message):  # type: (object) -> None
    _log('ERROR', message)


def jsv_accept(message=''):  # type: (object) -> None
    _decide('RESULT STATE ACCEPT', message)


def jsv_correct(message=''):  # type: (object) -> None
    _decide('RESULT STATE CORRECT', message)


def jsv_reject(message=''):  # type: (object) -> None
    _decide('RESULT STATE REJECT', message)


def jsv_reject_wait(message=''):  # type: (object) -> None
    _decide('RESULT STATE REJECT_WAIT', message)


def _entries(param):  # type: (str) -> dict[str, Optional[str]]
    parts = (entry.partition('=') for entry in _params.get(param, '').split(',') if entry)
    return OrderedDict((name, value if equals else None) for name, equals, value in parts)


def jsv_is_param(name):  # type: (str) -> bool
    return name in _params


def jsv_get_param(name):  # type: (str) -> Any
    """A dictionary for a list, a string for any other, and None for one that the job lacks."""
    return dict(_entries(name)) if name in _LISTS and name in _params else _params.get(name)


def jsv_get_param_hash():  # type: () -> dict[str, Any]
    return {name: jsv_get_param(name) for name in _params}


def jsv_set_param(name, value):  # type: (str, object) -> None
    if isinstance(value, dict):
        value = ','.join(key if entry in (None, '') else '%s=%s' % (key, entry) for key, entry in value.items())
    if value in (None, ''):
        jsv_del_param(name)
    else:
        _params[name] = str(value)
        _send('PARAM', name, value)


def jsv_del_param(name):  # type: (str) -> None
    if _params.pop(name, None) is not None:
        _send('PARAM', name)


def jsv_sub_is_param(param, var):  # type: (str, str) -> bool
    return var in _entries(param)


def jsv_sub_get_param(param, var):  # type: (str, str) -> Optional[str]
    return _entries(param).get(var)


def jsv_sub_add_param(param, var, val=''):  # type: (str, str, Any) -> None
    entries = _entries(param)
    entries[var] = val
    jsv_set_param(param, entries)


def jsv_sub_del_param(param, var):  # type: (str, str) -> None
    entries = _entries(param)
    if var in entries:
        del entries[var]
        jsv_set_param(param, entries)


def jsv_is_env(name):  # type: (str) -> bool
    return name in _variables


def jsv_get_env(name):  # type: (str) -> Optional[str]
    return _variables.get(name)


def jsv_get_env_hash():  # type: () -> dict[str, str]
    return dict(_variables)


def jsv_add_env(name, value=''):  # type: (str, object) -> None
    _variables[name] = str(value)
    _send('ENV ADD', name, value)


def jsv_mod_env(name, value=''):  # type: (str, object) -> None
    _variables[name] = str(value)
    _send('ENV MOD', name, value)


def jsv_del_env(name):  # type: (str) -> None
    _variables.pop(name, None)
    _send('ENV DEL', name)


def jsv_show_params():  # type: () -> None
    for pair in _params.items():
        jsv_log_info("got param: %s='%s'" % pair)


def jsv_show_envs():  # type: () -> None
    for pair in _variables.items():
        jsv_log_info("got env: %s='%s'" % pair)


def jsv_clear_params():  # type: () -> None
    _params.clear()


def jsv_clear_envs():  # type: () -> None
    _variables.clear()


def _call(name):  # type: (str) -> None
    if _of_script(name):
        _of_script(name)()


def _obey(command, rest):  # type: (str, str) -> None
    global _decided
    if command == 'START':
        _decided = False
        jsv_clear_params()
        jsv_clear_envs()
        _call('jsv_on_start')
        _send('STARTED')
    elif command == 'PARAM':
        name, _, _params[name] = rest.partition(' ')
    elif command == 'ENV':
        name, _, _variables[name] = rest.partition(' ')[2].partition(' ')
    elif command == 'BEGIN':
        _call('jsv_on_verify')
        _decide('ERROR', 'jsv_on_verify ended without accepting or rejecting the job')
    elif command == 'SHOW':
        jsv_show_params()
        jsv_show_envs()
    elif command:
        _decide('ERROR', 'the JSV does not know the command "%s"' % command)


def jsv_main():  # type: () -> None
    for raw in iter(getattr(sys.stdin, 'buffer', sys.stdin).readline, b''):
        line = _decode(raw).rstrip('\n')
        jsv_script_log('>>> ' + line)
        command, _, rest = line.partition(' ')
        if command == 'QUIT':
            break
        _obey(command, rest)


__all__ = [name for name in dir() if name.startswith('jsv_')]
