"""From a sound track or subtitles to lines of speech."""
