# Made by 'openrec completions bash'. Source it from ~/.bashrc.
_openrec() {
  local word=${COMP_WORDS[COMP_CWORD]} options='--verbose --help --version' words='stream status replay import rebuild backfill verify retract explain history rejected show export completions'
  if [ "$COMP_CWORD" -gt 1 ]; then case ${COMP_WORDS[1]} in
    stream) options='--kafka --redis --state --until-caught-up --metrics-port --accept-loss --adopt --overwrite-snapshots --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    status) options='--kafka --check --max-age --max-lag --max-rejected --json --data --config --set --verbose --help --version'; words='' ;;
    replay) options='--kafka --rate --shift-to-now --entity --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    import) options='--entity --columns --type --types --scene --revision --max-rejected --separator --date-order --decimal --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    rebuild) options='--as-of --from-history --redis --adopt --other-job-stopped --full --master --wait --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    backfill) options='--older-than --entity --ids --rate --from-history --redis --adopt --other-job-stopped --full --master --wait --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    verify) options='--sample --repair --prune --save-extra --rate --from-history --redis --adopt --other-job-stopped --full --master --wait --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    retract) options='--users --items --type --from --to --yes --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    explain) options='--limit --json --from-history --data --config --set --verbose --help --version'; words='user item session' ;;
    history) options='--wait --dry-run --json --from-history --data --config --set --verbose --help --version'; words='inspect compact' ;;
    rejected) options='--print --reason --source --entity --json --data --config --set --verbose --help --version'; words='' ;;
    show) options='--redis --generation --json --data --config --set --verbose --help --version'; words='user item session' ;;
    export) options='--format --to --entity --generation --dry-run --json --data --config --set --verbose --help --version'; words='' ;;
    completions) options='--verbose --help --version'; words='bash zsh' ;;
  esac; fi
  case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}" in
    'stream --kafka') words='' ;;
    'stream --redis') words='' ;;
    'stream --state') words='' ;;
    'stream --metrics-port') words='' ;;
    'stream --data') words='' ;;
    'stream --config') words='' ;;
    'stream --set') words='' ;;
    'status --kafka') words='' ;;
    'status --max-age') words='' ;;
    'status --max-lag') words='' ;;
    'status --max-rejected') words='' ;;
    'status --data') words='' ;;
    'status --config') words='' ;;
    'status --set') words='' ;;
    'replay --kafka') words='' ;;
    'replay --rate') words='' ;;
    'replay --entity') words='user item event' ;;
    'replay --data') words='' ;;
    'replay --config') words='' ;;
    'replay --set') words='' ;;
    'import --entity') words='user item event' ;;
    'import --columns') words='' ;;
    'import --type') words='' ;;
    'import --types') words='' ;;
    'import --scene') words='' ;;
    'import --revision') words='' ;;
    'import --max-rejected') words='' ;;
    'import --separator') words='' ;;
    'import --date-order') words='dmy mdy' ;;
    'import --decimal') words='point comma' ;;
    'import --data') words='' ;;
    'import --config') words='' ;;
    'import --set') words='' ;;
    'rebuild --as-of') words='latest' ;;
    'rebuild --from-history') words='' ;;
    'rebuild --redis') words='' ;;
    'rebuild --master') words='' ;;
    'rebuild --data') words='' ;;
    'rebuild --config') words='' ;;
    'rebuild --set') words='' ;;
    'backfill --older-than') words='' ;;
    'backfill --entity') words='' ;;
    'backfill --ids') words='' ;;
    'backfill --rate') words='' ;;
    'backfill --from-history') words='' ;;
    'backfill --redis') words='' ;;
    'backfill --master') words='' ;;
    'backfill --data') words='' ;;
    'backfill --config') words='' ;;
    'backfill --set') words='' ;;
    'verify --sample') words='' ;;
    'verify --save-extra') words='' ;;
    'verify --rate') words='' ;;
    'verify --from-history') words='' ;;
    'verify --redis') words='' ;;
    'verify --master') words='' ;;
    'verify --data') words='' ;;
    'verify --config') words='' ;;
    'verify --set') words='' ;;
    'retract --users') words='' ;;
    'retract --items') words='' ;;
    'retract --type') words='' ;;
    'retract --from') words='' ;;
    'retract --to') words='' ;;
    'retract --data') words='' ;;
    'retract --config') words='' ;;
    'retract --set') words='' ;;
    'explain --limit') words='' ;;
    'explain --from-history') words='' ;;
    'explain --data') words='' ;;
    'explain --config') words='' ;;
    'explain --set') words='' ;;
    'history --from-history') words='' ;;
    'history --data') words='' ;;
    'history --config') words='' ;;
    'history --set') words='' ;;
    'rejected --reason') words='' ;;
    'rejected --source') words='' ;;
    'rejected --entity') words='user item event' ;;
    'rejected --data') words='' ;;
    'rejected --config') words='' ;;
    'rejected --set') words='' ;;
    'show --redis') words='' ;;
    'show --generation') words='latest' ;;
    'show --data') words='' ;;
    'show --config') words='' ;;
    'show --set') words='' ;;
    'export --format') words='jsonl csv parquet' ;;
    'export --to') words='' ;;
    'export --entity') words='user item session' ;;
    'export --generation') words='latest' ;;
    'export --data') words='' ;;
    'export --config') words='' ;;
    'export --set') words='' ;;
  esac
  case $word in -*) words=$options ;; esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _openrec openrec
