# pre-commit passes no deleted file to a hook, and skips the hook if a commit only deletes. So these always run, on
# the whole project. `verbose` shows warnings, such as lost entries, when they do not fail the hook.
# `--` is for those who turn `pass_filenames` on: it keeps a name that starts with a dash from being read as a flag.
- id: stateward
  name: stateward check
  description: Check the state files of coding-agent workflows, with the stateward on the PATH.
  entry: stateward check
  args: [--]
  language: system
  always_run: true
  pass_filenames: false
  verbose: true

- id: stateward-fix
  name: stateward fix
  description: Apply the safe fixes to the state files of coding-agent workflows, and check them.
  entry: stateward fix
  args: [--]
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
