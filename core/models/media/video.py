"""Picks a video's key frames: it cuts the video into scenes, and takes one frame from each."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from PIL import Image

from core.errors import UserError
from core.models.media.photo import LONGEST_SIDE
from core.progress import Progress

MOST_MINUTES = 10
MOST_FRAMES = MOST_MINUTES * 60 * 240  # for a file whose clock stands still
MOST_PIXELS = 8192 * 4320
MOST_KEY_FRAMES = 8
SECONDS_APART = 0.5
NEW_SCENE = 0.1  # the mean change in a thumbnail's colours, where black to white is 1
# FFmpeg goes by content, not name, and would follow a playlist to other files and to URLs.
THIS_FILE_ONLY = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "none"}


@dataclass
class Scene:
    opening: np.ndarray
    stillest: av.VideoFrame
    movement: float = np.inf
    length: int = 1


def key_frames(path: Path, progress: Progress) -> list[Image.Image]:
    """Returns the key frames, longest scene first.

    Only frames that may be chosen stay in memory.
    """
    options = THIS_FILE_ONLY | {"max_pixels": str(MOST_PIXELS)}
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=options, metadata_errors="ignore") as video,
        ):
            scenes = _scenes(_sampled(video, path.name, progress))
            longest = heapq.nlargest(MOST_KEY_FRAMES, scenes, key=lambda scene: scene.length)
            pictures = [_upright(scene.stillest) for scene in longest]
    except (av.FFmpegError, OSError, ValueError) as error:
        raise _damaged(path.name) from error
    if not pictures:
        raise _damaged(path.name)
    return pictures


def _scenes(frames: Iterable[av.VideoFrame]) -> Iterator[Scene]:
    """Yields each scene with its stillest frame, which is the least likely to be blurred.

    A frame is compared with its scene's opening, so that a slow pan also ends a scene.
    """
    scene, before = None, np.empty(0)
    for frame in frames:
        small = frame.reformat(32, 32, "rgb24", interpolation="AREA").to_ndarray() / 255
        if scene is None or np.abs(small - scene.opening).mean() > NEW_SCENE:
            if scene:
                yield scene
            scene = Scene(small, frame)
        else:
            scene.length += 1
            if (movement := float(np.abs(small - before).mean())) < scene.movement:
                scene.stillest, scene.movement = frame, movement
        before = small
    if scene:
        yield scene


def _sampled(video: InputContainer, name: str, progress: Progress) -> Iterator[av.VideoFrame]:
    too_long = UserError(f"{name} is longer than {MOST_MINUTES} minutes. Use a shorter clip.")
    if not video.streams.video:
        raise UserError(f"{name} has no picture. Choose a photo or a video.")
    stream = video.streams.video[0]
    if stream.codec_context is None:
        raise _damaged(name)
    if stream.width * stream.height > MOST_PIXELS:
        raise UserError(f"{name} has frames larger than 8K. Use a smaller copy.")
    stream.thread_type = "AUTO"
    start, stated = (video.start_time or 0) / av.time_base, (video.duration or 0) / av.time_base
    if stated > MOST_MINUTES * 60:
        raise too_long
    reached, due, count = 0.0, -np.inf, 0
    for packet in video.demux():  # Sound too, since it may outlast the picture.
        if packet.is_corrupt:
            raise _damaged(name)
        if packet.pts is not None and packet.time_base:
            end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            reached = max(reached, end - start)
        if packet.stream is not stream:
            continue
        count += 1
        if reached > MOST_MINUTES * 60 + 1 or count > MOST_FRAMES:
            raise too_long
        for frame in stream.decode(packet):
            time = reached if frame.time is None else frame.time
            if time >= due:
                due = time + SECONDS_APART
                progress(min(reached / (stated or MOST_MINUTES * 60), 1), "Finding key frames")
                yield frame
    if start + reached < 0.9 * stated - 1:  # cut short, as by a copy that did not finish
        raise _damaged(name)


def _upright(frame: av.VideoFrame) -> Image.Image:
    picture = Image.fromarray(frame.to_ndarray(format="rgb24"))
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture.rotate(frame.rotation, expand=True)


def _damaged(name: str) -> UserError:
    return UserError(
        f"{name} is damaged, or is not an MP4, MOV, 3GP, MKV, WebM or AVI video. "
        "Copy it from the phone or camera again."
    )
