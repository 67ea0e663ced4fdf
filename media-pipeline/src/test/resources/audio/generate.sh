#!/bin/sh
# Remakes the fixtures in this folder from sine tones at half of full scale.
# Needs sox, lame and opus-tools.
set -eu
cd "$(dirname "$0")"

# tone RATE CHANNELS SECONDS HZ writes tone.wav
tone() { sox -D -n -r "$1" -c "$2" -b 16 tone.wav synth "$3" sine "$4" vol 0.5; }

tone 44100 2 0.25 440
lame --quiet -V 7 --add-id3v2 --tt "440 Hz" tone.wav 440hz-44k-stereo.mp3
tone 16000 1 0.25 1000
lame --quiet -b 48 --add-id3v2 --tt "1000 Hz" tone.wav 1000hz-16k.mp3
tone 8000 1 0.5 1000
lame --quiet -t -b 16 tone.wav 1000hz-8k-bare.mp3

tone 48000 2 0.25 440
opusenc --quiet --serial 1 --padding 0 --bitrate 64 tone.wav 440hz-stereo.opus
# Speech mode with the bandwidth (request 4008) held at super-wideband makes hybrid packets.
tone 48000 1 0.5 300
opusenc --quiet --serial 2 --padding 0 --bitrate 24 --speech --set-ctl-int 4008=1104 \
  tone.wav 300hz-hybrid.opus
rm tone.wav
