return profileIsNewer() and 'SUPERSEDED' or 'WRITTEN'
